"""What bounds each operation in a Tenstorrent ops trace."""
