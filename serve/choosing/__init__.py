"""The steps from a request to a box: wishes, retrieval, the pool, assembly and the search."""
