"""The request side: retrieval, assembly, packing and HTTP. It needs neither torch nor Ray."""
