"""Teach a small network to undo blur and compression, and a head to say when that is needed."""

import zlib
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from snoot.identification.heads import SHIPPED
from snoot.identification.looking import QUICK
from snoot.models.cache import cache_folder
from snoot.models.encoder import squash
from snoot.photos.decoding import read_image
from snoot.records.files import replacing
from snoot.workbench.fitting import fit_head
from snoot.workbench.networks.architectures import Residual
from training import critics, readings, spoiling, views
from training.folders import evenly, photos
from training.shipping import ship

WIDTH = 64
CELL = 4
BLURS = (1.0, 1.6, 2.2)
TAPS = 25
NOISE = 3e-3
CHECKPOINT_STEPS = 200
GATE_PHOTOS = 1500


class Phase(NamedTuple):
    steps: int
    batch: int
    side: int
    rate: float
    by_critics: bool


# Matching pixels is cheap, but leaves a picture too smooth for the encoders.
PHASES = (Phase(1000, 8, 96, 2e-3, False), Phase(3000, 4, 128, 1e-3, True))


def _wiener_taps(spread: float) -> Tensor:
    response = np.exp(-2 * (np.pi * spread * np.fft.fftfreq(TAPS)) ** 2)
    taps = np.fft.fftshift(np.fft.ifft(response / (response**2 + NOISE)).real)
    return torch.tensor(taps / taps.sum(), dtype=torch.float32)


class Mender(nn.Module):
    """It mixes fixed sharpenings of the brightness, which it could not learn in so few steps."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("taps", torch.stack([*map(_wiener_taps, BLURS)])[:, None, None])
        self.stem = nn.Conv2d(4 + len(BLURS), WIDTH, 2 * CELL, CELL, CELL // 2)
        self.blocks = nn.Sequential(
            *(Residual(_mixing(WIDTH), nn.ReLU(), _mixing(WIDTH)) for _ in range(3))
        )
        self.context = nn.Sequential(nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Conv2d(WIDTH, WIDTH, 1))
        self.change, self.shares = _mixing(3 * CELL**2), _mixing(len(BLURS))
        for parameter in [*self.change.parameters(), *self.shares.parameters()]:
            nn.init.zeros_(parameter)

    def forward(self, pixels: Tensor) -> Tensor:
        grey = pixels.mean(dim=1, keepdim=True)
        sharp = functional.conv2d(functional.pad(grey, [TAPS // 2] * 4, "reflect"), self.taps)
        details = functional.conv2d(sharp, self.taps.transpose(2, 3), groups=len(BLURS)) - grey
        grain = grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            x = self.stem(torch.cat([2 * pixels - 1, 24 * grain, (8 * details).tanh()], dim=1))
            x = self.blocks[0](x)
            x = self.blocks[1:](x + self.context(x))
            change, shares = self.change(x), self.shares(x)
        shares = functional.interpolate(shares.float(), scale_factor=CELL, mode="bilinear")
        sharpening = 0.3 * (shares * details).sum(dim=1, keepdim=True)
        return pixels + sharpening + 0.1 * functional.pixel_shuffle(change.float(), CELL)


def _mixing(outputs: int) -> nn.Module:
    return nn.Conv2d(WIDTH, outputs, 3, padding=1)


def _pairs(paths: list[Path], chance: Random, phase: Phase) -> Tensor:
    """Spoiled pieces of photos, and the same pieces unspoiled."""
    pieces = []
    for path in chance.choices(paths, k=phase.batch):
        image = views.UNPADDED.change(read_image(path), 0)
        image = image.crop(views.random_part(chance, 0.9).to_box(image.size))
        worn = spoiling.spoiled(image, chance) if chance.random() < 0.95 else image
        pair = np.concatenate([squash(each, (QUICK.side,) * 2) for each in (worn, image)])
        top, left = (chance.randint(0, QUICK.side - phase.side) for _ in range(2))
        pieces.append(pair[:, top : top + phase.side, left : left + phase.side])
    return torch.from_numpy(np.stack(pieces)).permute(1, 0, 4, 2, 3) / 255


def _checkpoint_path() -> Path:
    sources = b"".join(
        Path(f).read_bytes() for f in (__file__, critics.__file__, spoiling.__file__)
    )
    return cache_folder() / f"mender-{zlib.crc32(sources):08x}.pt"


def train(paths: list[Path]) -> Mender:
    torch.manual_seed(0)
    model = Mender().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=0, fused=True)
    plan = [(phase, step / phase.steps) for phase in PHASES for step in range(phase.steps)]
    done, checkpoint, judges, losses = 0, _checkpoint_path(), critics.Critics(), []
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step, (phase, progress) in enumerate(plan[done:], done + 1):
        factor = min(progress / 0.05 + 0.02, 1, (1 - progress) / 0.6)
        optimiser.param_groups[0]["lr"] = phase.rate * factor
        worn, originals = _pairs(paths, Random(step), phase)
        mended = model(worn)
        loss = 3 * functional.l1_loss(mended, originals)
        if phase.by_critics:
            loss = loss + judges.distance(mended, originals)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0:
            with replacing(checkpoint) as scratch:
                torch.save((step, model.state_dict(), optimiser.state_dict()), scratch)
            print(
                f"mender: step {step}, loss {np.mean(losses[-CHECKPOINT_STEPS:]):.4f}", flush=True
            )
    return model.eval()


def kept_back() -> list[Path]:
    """Udacity's few training photos, whose labels can be trusted, to validate on."""
    return [path for path in photos("breeds/train") if path.name.startswith("udacity")]


def rebuild() -> None:
    unseen = set(kept_back())
    paths = [path for path in photos("breeds/train") if path not in unseen]
    example = (torch.zeros(1, 3, QUICK.side, QUICK.side),)
    names = {"input_names": ["pixels"], "output_names": ["mended"]}
    torch.onnx.export(train(paths), example, SHIPPED / "mender.onnx", dynamo=False, **names)

    sound = readings.read(QUICK, paths, views.UNPADDED)
    worn = readings.read(QUICK, evenly(paths, GATE_PHOTOS), spoiling.SPOILED)
    targets = np.repeat(np.eye(2), [len(sound), len(worn)], axis=0)
    ship("wear", fit_head(np.vstack([sound, worn]), targets, 0.003))
