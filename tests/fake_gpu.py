"""CUDA's rules, imposed on tensors that stay on the CPU. A mark on a tensor's storage says where it "is".

It finds a tensor in the wrong place. It says nothing of CUDA's kernels, its memory or its autocast.
"""

import threading
from types import SimpleNamespace

import torch
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")
MAY_MIX = {"copy_", "data.__set__", "_has_compatible_shallow_copy_type", "_parse_to", "__reduce_ex__"}
PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}  # their second input and output are on the CPU


def current_device():
    """It belongs to a thread. The run has GPU 0, so here a new thread starts on another."""
    return 0 if threading.current_thread() is threading.main_thread() else 1


def device_of(tensor):
    return CPU if tensor.is_sparse else getattr(tensor.untyped_storage(), "fake_device", CPU)


def tensors_in(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def placed(result, device):
    for tensor in tensors_in(result):
        if tensor.is_sparse:  # it has no storage to mark
            assert device == CPU
        else:
            tensor.untyped_storage().fake_device = device
    return result


def numbered(device):
    device = torch.device(device)
    return torch.device("cuda", current_device()) if device == torch.device("cuda") else device


def moved(tensor, device):
    return tensor if device_of(tensor) == device else placed(tensor.clone(), device)


def common_device(name, values):
    """A CPU's scalar goes with any device."""
    devices = {device_of(one) for one in tensors_in(values) if one.dim() or device_of(one) != CPU}
    if len(devices) > 1:
        raise RuntimeError(f"{name} mixes devices: {sorted(map(str, devices))}")
    return devices.pop() if devices else CPU


class CudaRules(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        if name in ("__get__", "__set__"):
            name = f"{resolve_name(function).split('.')[-2]}.{name}"
        here = device_of(args[0]) if args and isinstance(args[0], torch.Tensor) else CPU
        match name:
            case "device.__get__":
                return here
            case "is_cuda.__get__" | "is_cpu.__get__":
                return name == f"is_{here.type}.__get__"
            case "numpy" | "__array__" if here != CPU:
                raise TypeError(f"A tensor on {here} cannot go to NumPy")
            case "cpu" | "cuda":
                return moved(args[0], numbered(name))
            case "to":
                copy, others = kwargs.pop("copy", False), tensors_in(args[1:])
                device, dtype, _, layout = torch._C._nn._parse_to(*args[1:], **kwargs)
                device = device_of(others[0]) if others else numbered(device or here)
                result = args[0].to(dtype=dtype, copy=copy, memory_format=layout or torch.preserve_format)
                return moved(placed(result, here), device)
            case _ if name in MAY_MIX:
                return function(*args, **kwargs)
            case _ if kwargs.get("device") is not None:
                device = numbered(kwargs.pop("device"))
                return moved(function(*args, **kwargs), device)
            case "new_tensor":
                device = here
            case "__getitem__" | "__setitem__":  # indices may also be on the CPU
                indices = [one for one in tensors_in(args[1]) if device_of(one) != CPU]
                device = common_device(name, [args[0], indices, args[2:]])
            case _ if name in PACKING:
                if device_of(args[1]) != CPU:
                    raise RuntimeError(f"{name} needs its lengths on the CPU")
                data, lengths = function(*args, **kwargs)
                return placed(data, here), lengths
            case "gru" | "lstm" if isinstance(args[1], torch.Tensor) and args[1].dim() == 1:  # packed
                device = common_device(name, [args[0], args[2:]])
            case _:
                device = common_device(name, [args, kwargs])
        return placed(function(*args, **kwargs), device)


def pretend_gpu(monkeypatch):
    """Make torch report a small GPU, and every new thread follow the rules. Enter the result."""
    answers = {
        "is_available": True,
        "device_count": 1,
        "is_bf16_supported": False,
        "is_current_stream_capturing": False,
        "get_device_capability": (7, 0),
        "get_device_properties": SimpleNamespace(total_memory=10 << 20),  # so that there are several batches
        "get_rng_state_all": [],
        "set_device": None,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    monkeypatch.setattr(torch.cuda, "current_device", current_device)
    monkeypatch.setattr(torch.backends.cudnn, "is_acceptable", lambda tensor: False)

    def run(thread, original=threading.Thread.run):
        with CudaRules():
            original(thread)

    monkeypatch.setattr(threading.Thread, "run", run)
    return CudaRules()
