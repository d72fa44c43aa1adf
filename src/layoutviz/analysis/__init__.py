"""What layouts cost: bank conflicts, conversions, global loads."""
