"""DQN. `update` is the whole algorithm; double, n-step, priorities and the rest are its settings."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from arcade_dqn.agents.dqn import hardware, losses
from arcade_dqn.agents.dqn.augmentation import Augmentation
from arcade_dqn.agents.dqn.cuda_graph import graphed
from arcade_dqn.agents.dqn.muon import Muon
from arcade_dqn.agents.dqn.network import QNetwork, blueprint, follow
from arcade_dqn.agents.dqn.optimizer import Optimizer
from arcade_dqn.agents.dqn.own import own_loss
from arcade_dqn.agents.dqn.policy import load_weights, weights_of, with_probe
from arcade_dqn.agents.dqn.replay import Minibatch, Replay
from arcade_dqn.agents.protocols import Weights
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.environment import Rules, View
from arcade_dqn.settings.learning import DQNSettings, OwnLoss


class DQN:
    def __init__(
        self, settings: DQNSettings, rules: Rules, view: View, spaces: Spaces, processor: hardware.Processor
    ) -> None:
        self.settings, self._processor = settings, processor
        self.hardware, device = str(processor), processor.device
        blueprint(settings.network, settings.bins, view, spaces)  # refuses an absurd one before it is built
        self.replay = Replay(settings.replay, rules.games, view, spaces, device)
        hidden_share = settings.hide_opponent if view.lanes else 0
        self._augment = Augmentation(settings.network.flipped_actions, hidden_share, device)

        self.online = QNetwork(settings.network, settings.bins, view, spaces).to(device)
        # A slow copy supplies the targets, so that the goal stands still while the online network chases it.
        self.target = self._follower()
        # Updates jitter around good weights, so their average plays better than any one of them.
        self.average = self._follower() if settings.average_share else self.online
        if settings.target_tau == 1:  # smaller moves would be lost in the rounding
            processor.round_weights(self.target)

        # Tensors that are changed in place, so that a captured CUDA graph sees them too.
        self.gamma, self.learning_rate, self.loss = (torch.zeros((), device=device) for _ in range(3))
        self._present = self.replay.inputs(torch.arange(rules.games, device=device))
        self._present_q = torch.zeros(rules.games, len(spaces.actions), device=device)
        descent, kind = (self.online, self.learning_rate, settings.weight_decay), settings.optimizer
        self.optimizer = Muon(*descent, processor.bfloat16) if kind == "muon" else Optimizer(kind, *descent)
        self._graphed_update, self._graphed_look = graphed(self.update, device), graphed(self._look, device)
        self._own_loss = own_loss(settings.loss.loss_function) if isinstance(settings.loss, OwnLoss) else None
        if self.online.own:
            self.online.own.may_learn = True
        if self.online.own or self._own_loss:  # a graph would leave out whatever their Python decides
            self.without_graphs()
        self.updates = 0
        self.first_update_step = max(settings.warmup_steps, self.replay.steps_for_a_batch)

    def _follower(self) -> QNetwork:
        shared: dict[int, Any] = {id(self.online.units): self.online.units}
        return copy.deepcopy(self.online, shared).requires_grad_(False)

    def choose(self, history: History) -> np.ndarray:
        hardware.upload(self._present.frames, history.frames)
        hardware.upload(self._present.past_actions, history.actions)
        self._graphed_look()
        self.latest_q = self._present_q.cpu().numpy()
        return history.best(self.latest_q)

    @torch.no_grad()
    def _look(self) -> None:
        q = self.online.q_values(self.online(*self._present))
        self._present_q.copy_(self.online.units.to_rewards(q))

    def remember(self, actions: np.ndarray, steps: Steps) -> None:
        self.replay.add(actions, steps)
        self.online.units.measure(self.replay.rows_written, self.replay.latest)

    def learn(self, step: int, gamma: float, learning_rate: float) -> None:
        settings = self.settings
        self.gamma.fill_(gamma)
        self.learning_rate.fill_(learning_rate)
        while self.updates < (step - self.first_update_step) // settings.update_every:
            self._graphed_update()
            self.updates += 1
            if self.updates % settings.target_every == 0:
                follow(self.target, self.online, settings.target_tau)
                if span := settings.average_share * self.updates:
                    follow(self.average, self.online, min(1.0, settings.target_every / span))

    def update(self) -> None:
        """One gradient step. Tensors in, tensors out: nothing here makes the CPU wait for a GPU."""
        settings, online, run = self.settings, self.online, self._processor.run
        batch = self._augment(self.replay.sample())
        outputs = run(online, batch.inputs)

        # The Bellman target: r + γ max Q(s', ·), with r summed over n steps.
        with torch.no_grad():
            q = online.q_values(outputs.detach())
            next_q = online.q_values(run(self.target, batch.next_inputs))
            chooser = online.q_values(run(online, batch.next_inputs)) if settings.double else next_q
            best_next = losses.allowed(chooser, batch.next_masks).argmax(1)
            rewards = self.rewards(batch)
            returns, discounts = losses.n_step_return(rewards, batch.terminal, batch.counted, self.gamma)
            targets = returns + discounts * losses.chosen(next_q, best_next)
            if settings.action_gap:
                shortfall = losses.shortfall(losses.allowed(q, batch.masks), batch.actions)
                targets -= settings.action_gap * shortfall

        # The loss: how far Q(s, a) is from it.
        predicted = losses.chosen(outputs, batch.actions)
        if online.bins:
            targets = online.bins.clamp(targets)
            loss = (batch.weights * losses.cross_entropy(predicted, online.bins.histogram(targets))).mean()
        elif self._own_loss:
            loss = self._own_loss(predicted.squeeze(1), targets, batch.weights)
        else:
            loss = (
                batch.weights * losses.regression_loss(predicted.squeeze(1), targets, settings.loss.kind)
            ).mean()

        self.optimizer.step(loss)
        self.loss.lerp_(loss.detach(), 0.02)
        if settings.replay.priority_exponent:
            self.replay.reprioritise(batch.slots, targets - losses.chosen(q, batch.actions))

    def rewards(self, batch: Minibatch) -> Tensor:
        return self.online.units.from_rewards(batch.rewards)

    @property
    def mean_loss(self) -> float:
        return float(self.loss)

    def without_graphs(self) -> None:
        self._graphed_update, self._graphed_look = self.update, self._look

    def start_from(self, weights: Weights) -> None:
        for network in (self.online, self.target, self.average):
            load_weights(network, weights)

    def weights(self, history: History) -> Weights:
        return with_probe(self.average, history)

    def state(self) -> dict[str, Any]:
        return {
            **{name: weights_of(getattr(self, name)) for name in ("online", "average", "target")},
            "optimizer": self.optimizer.state(),
            "replay": self.replay.state(),
            "updates": self.updates,
            "loss": self.mean_loss,
            "rng": self._processor.random_state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name in ("online", "average", "target"):
            load_weights(getattr(self, name), state[name])
        self.optimizer.restore(state["optimizer"])
        self.replay.restore(state["replay"])
        self.updates = state["updates"]
        self.loss.fill_(state["loss"])
        self._processor.restore_random_state(state["rng"])
