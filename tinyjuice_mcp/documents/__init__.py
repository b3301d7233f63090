"""PDFs and images, whether they come from a file or a download."""
