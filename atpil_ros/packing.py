"""Nested state as bytes, with no pickle: safetensors under zstd, with the nesting as JSON."""

import json
import sys
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TREE = "tree"


def pack(state: Any) -> bytes:
    """Take dicts, lists and tuples of arrays, tensors, numbers, text and None."""
    arrays: dict[str, np.ndarray] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, dict):
            return {"dict": [[key, encode(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple):
            return [encode(item) for item in value]
        if isinstance(value, np.generic):
            return value.item()
        if not hasattr(value, "shape"):
            return value
        kind = "array" if isinstance(value, np.ndarray) else "tensor"
        name = str(len(arrays))
        arrays[name] = np.asarray(value if kind == "array" else value.detach().cpu(), order="C")
        return {kind: name}

    tree = json.dumps(encode(state)).encode()
    option = zstd.CompressionParameter
    checked: dict[int, int] = {option.compression_level: 1, option.checksum_flag: 1}
    return zstd.compress(save(arrays | {TREE: np.frombuffer(tree, np.uint8)}), options=checked)


def unpack(data: bytes) -> Any:
    """Return the state, with lists for tuples and tensors on the CPU. Damage is a ValueError."""

    def decode(node: dict[str, Any]) -> Any:
        if "dict" in node:
            return dict(node["dict"])
        if "array" in node:
            return arrays[node["array"]]
        import torch  # Slow to import, and the selector's state has no tensors.

        return torch.tensor(arrays[node["tensor"]])

    try:
        arrays = load(zstd.decompress(data))
        return json.loads(arrays[TREE].tobytes(), object_hook=decode)
    except (zstd.ZstdError, SafetensorError, KeyError) as error:
        raise ValueError(error) from None
