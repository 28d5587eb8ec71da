"""The firewall and redaction."""
