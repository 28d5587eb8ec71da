import pytest

import workbench as wb
from tests.store.helpers import sql


@pytest.mark.parametrize(
    "change", ["metadata = '{'", "at = 'noon'", "passages = '[1]'", "passages = '[[\"a\"]]'"]
)
def test_an_entry_that_cannot_be_read_is_reported(tmp_path, change):
    with wb.Memory(tmp_path / "a.db", embedder=None) as memory:
        for level in (0.1, 0.2, 0.3):
            memory.trust("forum", level)
        sql(memory.path, "DROP TRIGGER audit_is_fixed")
        sql(memory.path, f"UPDATE audit SET {change} WHERE key = 2")
        assert memory.verify_audit() == ["Entry 2 was altered."]
        with pytest.raises(wb.StoreError, match="Entry 2 of the audit log cannot be read"):
            _ = memory.audit
