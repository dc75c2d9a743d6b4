"""Teach the patch head what the detector and a face finder see."""

from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from snoot.identification.detecting import Candidate
from snoot.identification.heads import SHIPPED
from snoot.identification.regions import Region
from snoot.identification.spotting import ANIMAL, FACE, PERSON
from snoot.workbench.embedding import View
from training import readings, views
from training.folders import evenly, photos

GRID = 7
WIDTH = 96
EPOCHS = 14
BATCH = 64
SCENE = 2
LARGE = 0.15
"""A portrait's subject covers this much of the frame."""
CENTRES = torch.cartesian_prod(*[(torch.arange(GRID) + 0.5) / GRID] * 2).flip(1)


class Spotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.LayerNorm(768), nn.Dropout(0.15), nn.Linear(768, WIDTH))
        self.place = nn.Parameter(torch.zeros(WIDTH, GRID, GRID))
        self.mixers = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(2))
        self.context = nn.Linear(2 * WIDTH, WIDTH)
        self.cells = nn.Conv2d(WIDTH, 3 * 5, 1)
        self.layout = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 3))

    def raw(self, patches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x = self.narrow(patches).permute(0, 3, 1, 2) + self.place
        x = x + self.mixers[0](x.relu())
        x = x + self.context(_pool(x))[..., None, None]
        x = (x + self.mixers[1](x.relu())).relu()
        cells = self.cells(x).reshape(-1, 3, 5, GRID * GRID).transpose(2, 3)
        middles, halves = CENTRES + cells[..., 1:3] / 4, (cells[..., 3:] - 1).sigmoid() * 0.6
        boxes = torch.cat([middles - halves, middles + halves], dim=-1)
        return self.layout(_pool(x)), cells[..., 0], boxes

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        layout, scores, boxes = self.raw(patches)
        return layout.softmax(dim=1), torch.cat([scores.sigmoid()[..., None], boxes], dim=-1)


def _pool(x: Tensor) -> Tensor:
    return torch.cat([x.mean(dim=(2, 3)), x.amax(dim=(2, 3))], dim=1)


def _reframed(take: int) -> View:
    """Portraits are all framed alike; these put the face anywhere, at any size."""

    def change(image: Image.Image, seed: int) -> Image.Image:
        chance = Random(seed + take)
        frame = views.random_part(chance, 0.55).to_box(image.size)
        if take % 2:
            return views.wear(image.crop(frame), chance)
        canvas = views.random_photo(chance, "neither/train/scene").resize(image.size)
        canvas.paste(image.resize((frame.right - frame.left, frame.bottom - frame.top)), frame)
        return canvas

    return View(f"reframed-{take}", change)


def lessons() -> list[tuple[list[Path], View]]:
    dogs, people, neither = map(photos, ("breeds/train", "people/train", "neither/train"))
    # Stanford's photos are snapshots, with the people and other dogs that the gate must notice.
    snapshots = [path for path in dogs if path.name.startswith("stanford")]
    others = [path for path in dogs if not path.name.startswith("stanford")]
    return [
        (snapshots + others[::2] + people + neither, views.UNPADDED),
        (evenly(others, 1000) + people, views.pasted()),
        (evenly(snapshots, 400), views.worn()),
        (people[::2], views.DRAWN),
        *((people, _reframed(take)) for take in range(3)),
    ]


def layout_of(candidates: list[Candidate]) -> int:
    animals = [region for region in readings.animals(candidates) if region.area > 0.01]
    people = [region for region in readings.people(candidates) if region.area > 0.03]
    if len(animals + people) != 1 or (animals + people)[0].area < LARGE:
        return SCENE
    return ANIMAL if animals else PERSON


def _cell_targets(regions: list[Region]) -> Tensor:
    """For each patch, how central it is to the region that it should report, and that region."""
    targets = torch.zeros(GRID * GRID, 5)
    for region in regions:
        box = torch.tensor(region)
        reach = ((box[2:] - box[:2]) / 2).clamp(min=0.9 / GRID)
        closeness = (
            (1 - ((CENTRES - (box[:2] + box[2:]) / 2) / reach).square()).clamp(min=0).prod(1)
        )
        closeness /= closeness.max().clamp(min=1e-6)
        better = closeness > targets[:, 0]
        targets[better] = torch.column_stack([closeness, box.expand(GRID * GRID, 4)])[better]
    return targets


def _examples(paths: list[Path], view: View) -> tuple[Tensor, ...]:
    found = readings.detections(paths, view)
    peopled = [path for path, seen in zip(paths, found, strict=True) if readings.people(seen)]
    faces = dict(zip(peopled, readings.faces(peopled, view), strict=True))
    targets, taught = [], torch.ones(len(paths), 3)
    for index, (path, seen) in enumerate(zip(paths, found, strict=True)):
        regions = (readings.animals(seen), readings.people(seen), faces.get(path, []))
        targets.append(torch.stack([_cell_targets(each) for each in regions]))
        # The face finder misses profiles, so a person without a face teaches nothing about faces.
        taught[index, FACE] = path not in faces or bool(faces[path])
    layouts = torch.tensor([layout_of(seen) for seen in found])
    return torch.from_numpy(readings.patches(paths, view)), layouts, torch.stack(targets), taught


def _loss(
    model: Spotter, patches: Tensor, layouts: Tensor, wanted: Tensor, taught: Tensor
) -> Tensor:
    layout, scores, boxes = model.raw(patches.float())
    closeness = wanted[..., 0]
    misses = functional.binary_cross_entropy_with_logits(scores, closeness, reduction="none")
    errors = generalized_box_iou_loss(boxes, wanted[..., 1:])
    errors = errors + (boxes - wanted[..., 1:]).abs().sum(dim=-1)
    box_loss = ((errors * closeness).sum(dim=(0, 2)) / closeness.sum(dim=(0, 2)).clamp(min=1)).sum()
    score_loss = 12 * (misses * taught[..., None]).mean()
    return functional.cross_entropy(layout, layouts) + score_loss + box_loss


def rebuild() -> None:
    torch.manual_seed(0)
    parts = [
        torch.cat(part) for part in zip(*(_examples(*each) for each in lessons()), strict=True)
    ]
    model, count = Spotter(), len(parts[0])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    steps = EPOCHS * -(-count // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        losses = []
        for batch in torch.randperm(count).split(BATCH):
            loss = _loss(model, *(part[batch] for part in parts))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"spotter: epoch {epoch + 1}, loss {np.mean(losses):.3f}", flush=True)
    names = {"input_names": ["patches"], "output_names": ["layout", "cells"]}
    example = (parts[0][:1].float(),)
    torch.onnx.export(model.eval(), example, SHIPPED / "spotter.onnx", dynamo=False, **names)
