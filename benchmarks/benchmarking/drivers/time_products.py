"""Print the best rate of a 320 x 256 x 768 matrix product in each of torch's libraries and number types."""

import json
import sys
import time
from collections.abc import Callable

import torch

ROWS, INPUTS, OUTPUTS = 320, 256, 768
SECONDS_EACH = 0.3


def operations_per_second(product: Callable[[], object], device: str) -> float:
    calls = 100 if device == "cuda" else 2  # a GPU needs a queue of work to hide the wait for it
    best = float("inf")
    product()
    deadline = time.perf_counter() + SECONDS_EACH
    while (started := time.perf_counter()) < deadline:
        for _ in range(calls):
            product()
        if device == "cuda":
            torch.cuda.synchronize()
        best = min(best, (time.perf_counter() - started) / calls)
    return 2 * ROWS * INPUTS * OUTPUTS / best


def products(device: str) -> dict[str, Callable[[], object]]:
    rows, weight = torch.randn(ROWS, INPUTS, device=device), torch.randn(OUTPUTS, INPUTS, device=device)
    short_rows, short_weight = rows.bfloat16(), weight.bfloat16()
    byte_rows, byte_weight = rows.to(torch.int8), weight.to(torch.int8)
    found: dict[str, Callable[[], object]] = {
        "float32": lambda: rows @ weight.T,
        "bfloat16": lambda: short_rows @ short_weight.T,
        "int8": lambda: torch._int_mm(byte_rows, byte_weight.T),
    }
    if device == "cpu" and torch.backends.mkldnn.is_available():
        dnn_rows, dnn_weight = rows.to_mkldnn(), weight.to_mkldnn()
        found["float32 (oneDNN)"] = lambda: torch.nn.functional.linear(dnn_rows, dnn_weight)
    if device == "cpu" and "fbgemm" in torch.backends.quantized.supported_engines:
        torch.backends.quantized.engine = "fbgemm"
        packed = torch.ops.quantized.linear_prepack(torch.quantize_per_tensor(weight, 0.05, 0, torch.qint8))
        found["int8 (FBGEMM)"] = lambda: torch.ops.quantized.linear_dynamic(rows, packed, True)
    return found


if __name__ == "__main__":
    device = sys.argv[1]
    print(json.dumps({name: operations_per_second(call, device) for name, call in products(device).items()}))
