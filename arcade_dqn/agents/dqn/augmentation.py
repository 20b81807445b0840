"""Changes to a batch that make one experience stand for several."""

import torch

from arcade_dqn.agents.dqn.replay import Minibatch


class Augmentation:
    def __init__(self, flipped_actions: tuple[int, ...], hide_opponent: float, device: torch.device) -> None:
        self._flipped_actions = torch.tensor(flipped_actions, device=device)
        self._hidden_share = hide_opponent

    def __call__(self, batch: Minibatch) -> Minibatch:
        """Its tensors are copies of the replay's, so they are changed in place."""
        if self._hidden_share:
            # The console's paddle follows the ball. An agent that can count on it never watches the ball.
            is_shown = torch.rand_like(batch.weights) >= self._hidden_share
            batch.inputs.frames[..., 0].movedim(0, -1).mul_(is_shown)
        return self._flip_half(batch) if len(self._flipped_actions) else batch

    def _flip_half(self, batch: Minibatch) -> Minibatch:
        for inputs in (batch.inputs, batch.next_inputs):
            inputs.frames[::2] = inputs.frames[::2].flip(-2)
            inputs.past_actions[::2] = self._flipped_actions[inputs.past_actions[::2]]
        for masks in (batch.masks, batch.next_masks):
            if masks is not None:
                masks[::2] = masks[::2, self._flipped_actions]
        batch.actions[::2] = self._flipped_actions[batch.actions[::2]]
        flipped = torch.arange(len(batch.actions), device=batch.actions.device).unsqueeze(1) % 2 == 0
        now, later = (inputs._replace(flipped=flipped) for inputs in (batch.inputs, batch.next_inputs))
        return batch._replace(inputs=now, next_inputs=later)
