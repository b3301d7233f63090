"""What a read of one file or one page shows, once the host has its text."""
