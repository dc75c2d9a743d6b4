"""The stored model format: a zip of JSON, safetensors and ONNX. Nothing in it is a pickle."""

import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import numpy as np
import safetensors.numpy

from snoot.models.classifier import Classifier, Part
from snoot.models.detail import DetailEncoder
from snoot.models.encoder import Encoder
from snoot.models.exported import LARGEST_SIDE, ExportedNetwork, Preprocessing, Resample
from snoot.models.head import Head
from snoot.records.errors import SnootError
from snoot.records.files import replacing

FORMAT = "snoot-classifier"
VERSION = 1
MOST_BYTES = 2**31
"""For any one member; ONNX itself allows no more."""


def check_target(path: Path, overwrite: bool) -> None:
    """Refuse a place where a model cannot be written, or would replace something unasked."""
    if path.exists() and not path.is_file():
        raise SnootError(f"{path} is a folder or a device; name a file")
    if path.exists() and path.stat().st_size and not overwrite:
        raise SnootError(f"{path} already exists; pass --overwrite to replace it")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise SnootError(f"{path}: cannot write in {folder}")


def write_model(model: Classifier, path: Path, overwrite: bool) -> None:
    check_target(path, overwrite)
    members: dict[str, bytes] = {}
    parts: list[dict[str, Any]] = []
    for part in model.parts:
        if isinstance(part, Encoder):
            network = part.network
            entry = {"encoder": network.name, "sha256": network.sha256, "side": part.side}
            parts.append(entry | {"detail": isinstance(part, DetailEncoder)})
        else:
            members[name := f"network-{len(parts)}.onnx"] = part.graph
            parts.append({"graph": name, **asdict(part.preprocessing)})
    manifest = {"format": FORMAT, "version": VERSION, "classes": model.classes, "parts": parts}
    members["model.json"] = json.dumps(manifest | {"training": model.training}, indent=1).encode()
    members["head.safetensors"] = safetensors.numpy.save(
        {
            "weight": np.ascontiguousarray(model.head.weight, np.float32),
            "bias": np.ascontiguousarray(model.head.bias, np.float32),
            "seen": np.array(sorted(model.seen), np.uint64),
        }
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)


def read_model(path: Path) -> Classifier:
    try:
        with zipfile.ZipFile(path) as archive:
            return _parse(archive)
    except OSError as error:
        raise SnootError(f"{path}: {error.strerror or error}") from error
    except SnootError as error:
        raise SnootError(f"{path}: {error}") from error
    except Exception as error:  # Zip, JSON and safetensors each fail in their own ways.
        cause = f"not a model from `snoot train`, or a damaged one ({error})"
        raise SnootError(f"{path}: {cause}") from error


def _parse(archive: zipfile.ZipFile) -> Classifier:
    if any(member.file_size > MOST_BYTES for member in archive.infolist()):
        raise SnootError(f"it holds a file larger than the limit of {MOST_BYTES // 2**30} GiB")
    manifest = json.loads(archive.read("model.json"))
    if manifest["format"] != FORMAT:
        raise ValueError("another program's format")
    if manifest["version"] > VERSION:
        raise SnootError(
            f"the model has format version {manifest['version']}, and this snoot reads up to"
            f" {VERSION}; upgrade snoot"
        )
    tensors = safetensors.numpy.load(archive.read("head.safetensors"))
    head = Head(tensors["weight"], tensors["bias"])
    classes = tuple(map(str, manifest["classes"]))
    if not head.weight.shape[1:] == head.bias.shape == (len(classes),):
        raise ValueError("its head does not fit its classes")
    parts = tuple(_part(archive, entry) for entry in manifest["parts"])
    seen = frozenset(tensors["seen"].tolist())
    return Classifier(classes, parts, head, dict(manifest["training"]), seen)


def _part(archive: zipfile.ZipFile, entry: dict[str, Any]) -> Part:
    side = int(entry["side"])
    if not 0 < side <= LARGEST_SIDE:
        raise ValueError(f"an input size of {side}")
    if "graph" in entry:
        if entry["resample"] not in get_args(Resample):
            raise ValueError("an unknown way to resample")
        preprocessing = Preprocessing(side, bool(entry["grey"]), entry["resample"])
        return ExportedNetwork(archive.read(entry["graph"]), preprocessing)
    encoder = (DetailEncoder if entry.get("detail") else Encoder)(entry["encoder"], side)
    if encoder.network.sha256 != entry["sha256"]:
        raise SnootError(f"it was trained on other weights of {entry['encoder']}; train it again")
    return encoder
