"""What a page needs to offer tools: the manifest, the script tag and the runtime's files."""
