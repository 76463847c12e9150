"""How often an approval holds through a new render, and lapses at a real change."""
