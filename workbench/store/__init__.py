"""The record from which all else is derived.

`Workspace`, `Reader` and `Writer` are the interface. A back end implements their abstract methods
in a folder of its own, which only this module names.
"""

from workbench.store.sqlite.bulk import bulk_store
from workbench.store.sqlite.files import is_store
from workbench.store.sqlite.vector_cache import VectorCache, cache_file, cache_folder
from workbench.store.sqlite.workspace import open_workspace, workspace_from_bytes, workspaces_in

__all__ = [
    "VectorCache",
    "bulk_store",
    "cache_file",
    "cache_folder",
    "is_store",
    "open_workspace",
    "workspace_from_bytes",
    "workspaces_in",
]
