"""A trained network at play, and the way into and out of a model file: numpy in, numpy out."""

import copy
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np
import torch

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.dqn.hardware import torch_threads
from arcade_dqn.agents.dqn.network import QNetwork, blueprint
from arcade_dqn.agents.protocols import Weights
from arcade_dqn.envs.history import History
from arcade_dqn.errors import ArcadeError, CodeError
from arcade_dqn.runs.model_file import ModelCard, damaged, read_weights
from arcade_dqn.settings.learning import Architecture

PROBE = ("probe.frames", "probe.past_actions", "probe.q_values")
PROBE_STATES = 2


def weights_of(network: torch.nn.Module) -> Weights:
    tensors = {
        name: t.float() if t.dtype == torch.bfloat16 else t for name, t in network.state_dict().items()
    }
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def load_weights(network: torch.nn.Module, weights: Weights, assign: bool = False) -> None:
    tensors = {name: torch.tensor(np.asarray(array)) for name, array in weights.items()}
    network.load_state_dict(tensors, assign=assign)


class NetworkPolicy:
    def __init__(self, network: QNetwork) -> None:
        self.network = network

    def _q(self, frames: torch.Tensor, history: History) -> torch.Tensor:
        # A student's network may be a noisy one, and must not use up a run's random numbers.
        with torch.random.fork_rng([]) if self.network.own else nullcontext():
            outputs = self.network(frames, torch.from_numpy(history.actions))
        return self.network.units.to_rewards(self.network.q_values(outputs))

    def q_values(self, history: History) -> np.ndarray:
        with torch.no_grad(), torch_threads(1):  # so small a job is slower when it is shared
            return self._q(torch.from_numpy(np.ascontiguousarray(history.frames)), history).numpy()

    def saliency(self, history: History) -> np.ndarray:
        """Gradient times input."""
        with torch.enable_grad(), torch_threads(1):
            seen = torch.tensor(history.frames).float().requires_grad_()
            q = self._q(seen, history)
            (gradient,) = torch.autograd.grad((q.amax(1) - q.mean(1)).sum(), seen)
            return (gradient * (seen.detach() - self.network.design.input_offset)).abs().sum(1).numpy()


def _answer(network: QNetwork, probe: History) -> np.ndarray:
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        return NetworkPolicy(network).q_values(probe)


def with_probe(network: QNetwork, history: History) -> Weights:
    """Weights mean nothing without the code that ran them. An input and its Q-values show if that differs."""
    probe = History(history.frames[:PROBE_STATES], history.actions[:PROBE_STATES])
    on_the_cpu = copy.deepcopy(network).cpu() if next(network.parameters()).is_cuda else network
    arrays = probe.frames, probe.actions, _answer(on_the_cpu, probe)
    return weights_of(network) | {name: array.copy() for name, array in zip(PROBE, arrays, strict=True)}


def load_network(path: Path, card: ModelCard) -> NetworkPolicy:
    assert card.network
    if not (name := card.network.network):
        return _load(path, card, card.network)
    failures = []
    for own in own_networks.candidates(path, name):
        try:
            return _load(path, card, card.network.model_copy(update={"network": own}))
        except ArcadeError as error:
            failures.append(f"{path} was trained with {name}, and doesn't open with {own}. {error}")
    raise ArcadeError(failures[0])


def _load(path: Path, card: ModelCard, design: Architecture) -> NetworkPolicy:
    try:
        network = blueprint(design, card.bins, card.view, card.spaces)
    except CodeError:
        raise
    except ArcadeError as error:
        raise damaged(path, str(error)) from None
    weights = read_weights(path, {name: tuple(t.shape) for name, t in network.state_dict().items()}, PROBE)
    frames, past_actions, expected = (weights.pop(name, None) for name in PROBE)
    load_weights(network, weights, assign=True)
    if frames is not None and past_actions is not None and expected is not None:
        with suppress(RuntimeError, ValueError, IndexError):
            error_size = abs(_answer(network, History(frames, past_actions)) - expected).max()
            if error_size <= 1e-3 * abs(expected).max() + 1e-5 * network.units.to_rewards(torch.ones(())):
                return NetworkPolicy(network.requires_grad_(False))
        raise ArcadeError(
            f"{path} gives other Q-values for its probe here than when it was saved. Its weights were "
            "changed, or the network's code differs. Open it with the code that trained it."
        )
    return NetworkPolicy(network.requires_grad_(False))
