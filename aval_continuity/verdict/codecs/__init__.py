"""What compression does: renewed noise, copies that differ from their source, and several encodings."""
