"""What ChatGPT, Claude, Slack and WhatsApp export, as dated turns with speakers."""
