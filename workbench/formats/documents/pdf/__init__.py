"""PDF files. A PDF only says where each glyph is drawn, so its structure is read off the page."""
