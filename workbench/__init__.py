"""SCE Workbench: graph memory for language models that you can see, tune and measure."""

import lazy_loader

__version__ = "0.1.0"

# The public names stand in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
