"""The stores that cannot be rebuilt. Each commit reaches the disk before it returns, and no repair erases one."""
