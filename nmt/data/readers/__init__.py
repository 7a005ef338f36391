"""One module for each way of storing sentence pairs. `nmt.data.corpus` chooses among them."""
