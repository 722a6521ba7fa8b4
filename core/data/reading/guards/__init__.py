"""What stops a reading that could mislead."""
