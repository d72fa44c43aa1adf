"""Drawing primitives, text measuring, placing and themes."""
