"""Keyboard, mouse and gamepads become presses of named keys, and each player's Controls. Only here."""

from collections.abc import Callable
from typing import NamedTuple

import pygame
from pygame._sdl2 import controller

from arcade_dqn.app.painter import Point
from arcade_dqn.envs.live import Controls, Side

DEAD_ZONE, MENU_TILT = 0.2, 0.6

_KEYS = {
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_RETURN: "accept",
    pygame.K_KP_ENTER: "accept",
    pygame.K_SPACE: "space",
    pygame.K_ESCAPE: "back",
    pygame.K_TAB: "next",
    pygame.K_BACKSPACE: "erase",
    pygame.K_DELETE: "erase",
    pygame.K_END: "end",
    pygame.K_PAGEUP: "page-up",
    pygame.K_PAGEDOWN: "page-down",
    pygame.K_F11: "f",
    pygame.K_MINUS: "-",
    pygame.K_KP_MINUS: "-",
    pygame.K_PLUS: "+",
    pygame.K_EQUALS: "+",
    pygame.K_KP_PLUS: "+",
}
# These go by where they are on the keyboard, whatever is printed on them.
_PLACES = {
    pygame.KSCAN_W: "w",
    pygame.KSCAN_A: "a",
    pygame.KSCAN_S: "s",
    pygame.KSCAN_D: "d",
    pygame.KSCAN_X: "x",
}
_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_A: "accept",
    pygame.CONTROLLER_BUTTON_B: "back",
    pygame.CONTROLLER_BUTTON_X: "space",
    pygame.CONTROLLER_BUTTON_Y: "i",
    pygame.CONTROLLER_BUTTON_START: "p",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "r",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "l",
}
_STICK = {pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"), pygame.CONTROLLER_AXIS_LEFTY: ("up", "down")}
_KEYBOARD = -1  # gamepads are numbered from 0


class Press(NamedTuple):
    """A key by name, or text, click, point, scroll-up, scroll-down or interrupt (lost focus or gamepad)."""

    key: str
    at: Point = (0, 0)
    text: str = ""  # typed or pasted


def _key_name(event: pygame.Event) -> str:
    if event.key == pygame.K_TAB and event.mod & pygame.KMOD_SHIFT:
        return "previous"
    if event.scancode in _PLACES or event.key in _KEYS:
        return _PLACES.get(event.scancode) or _KEYS[event.key]
    if pygame.K_a <= event.key <= pygame.K_z:
        return "" if chr(event.key) in _PLACES.values() else chr(event.key)
    # A Greek or Russian keyboard has the Latin letters at their usual places.
    is_letter = pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z
    return chr(pygame.K_a + event.scancode - pygame.KSCAN_A) if is_letter else ""


class Inputs:
    def __init__(self) -> None:
        controller.init()
        self.pointer: Point = (-1, -1)
        self.mouse_down = False
        self.mouse_steers = False  # from when it moves until a key steers
        self._held: dict[tuple[int, int], str] = {}  # by device and the key's code on it
        self._tapped: set[tuple[int, str]] = set()  # a tap shorter than a frame still counts for one
        self._tilt: dict[tuple[int, int], float] = {}
        self._pads: dict[int, controller.Controller] = {}

    def end_frame(self) -> None:
        self._tapped.clear()

    def read(self, event: pygame.Event, to_canvas: Callable[[float, float], Point]) -> Press | None:
        match event.type:
            case pygame.TEXTINPUT:
                return Press("text", text=event.text)
            case pygame.KEYDOWN if event.key == pygame.K_v and event.mod & (
                pygame.KMOD_CTRL | pygame.KMOD_META
            ):
                return Press("text", text=pygame.scrap.get_text())
            case pygame.KEYDOWN:
                return self._press(_KEYBOARD, event.scancode, _key_name(event))
            case pygame.KEYUP:
                self._held.pop((_KEYBOARD, event.scancode), None)
            case pygame.CONTROLLERBUTTONDOWN:
                return self._press(event.instance_id, event.button, _BUTTONS.get(event.button, ""))
            case pygame.CONTROLLERBUTTONUP:
                self._held.pop((event.instance_id, event.button), None)
            case pygame.CONTROLLERAXISMOTION if event.axis in _STICK:
                return self._move_stick(event.instance_id, event.axis, event.value / 32768)
            case pygame.CONTROLLERDEVICEADDED if controller.is_controller(event.device_index):
                pad = controller.Controller(event.device_index)
                self._pads[pad.as_joystick().get_instance_id()] = pad
            case pygame.CONTROLLERDEVICEREMOVED:
                self._pads.pop(event.instance_id, None)
                return self._let_go()
            case pygame.WINDOWFOCUSLOST:
                return self._let_go()
            case pygame.MOUSEMOTION:
                self.pointer, self.mouse_steers = to_canvas(*event.pos), True
                return Press("point", self.pointer)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self.pointer, self.mouse_down = to_canvas(*event.pos), True
                return Press("click", self.pointer)
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self.mouse_down = False
            case pygame.MOUSEWHEEL if event.y:
                return Press("scroll-up" if event.y > 0 else "scroll-down", self.pointer)
        return None

    def _press(self, device: int, code: int, key: str) -> Press | None:
        self._held[device, code] = key
        self._tapped.add((device, key))
        return Press(key) if key else None

    def _move_stick(self, pad: int, axis: int, tilt: float) -> Press | None:
        before, self._tilt[pad, axis] = self._tilt.get((pad, axis), 0.0), tilt
        return Press(_STICK[axis][tilt > 0]) if abs(before) < MENU_TILT <= abs(tilt) else None

    def _let_go(self) -> Press:
        """The release of whatever is held now would never arrive."""
        self._held.clear()
        self._tilt.clear()
        self.mouse_down = False
        return Press("interrupt")

    def _down(self) -> set[tuple[int, str]]:
        return {(device, key) for (device, _), key in self._held.items()} | self._tapped

    def is_held(self, key: str) -> bool:
        return any(name == key for _, name in self._down())

    def controls(self, pointer_row: float | None, side: Side | None = None) -> Controls:
        """One player has every device. Of two, the left has WASD, X and the first gamepad."""
        first_pad = min(self._pads, default=0)

        def is_theirs(device: int, key: str = "") -> bool:
            is_left = key in _PLACES.values() if device == _KEYBOARD else device == first_pad
            return side is None or is_left == (side == "left")

        keys = {key for device, key in self._down() if is_theirs(device, key)}

        def direction(axis: int, less: set[str], more: set[str]) -> float:
            tilts = [tilt for (pad, which), tilt in self._tilt.items() if which == axis and is_theirs(pad)]
            tilt = max(tilts, key=abs, default=0.0)
            stick = max(0.0, abs(tilt) - DEAD_ZONE) / (1 - DEAD_ZONE) * (1 if tilt > 0 else -1)
            return bool(keys & more) - bool(keys & less) or stick

        x = direction(pygame.CONTROLLER_AXIS_LEFTX, {"left", "a"}, {"right", "d"})
        y = direction(pygame.CONTROLLER_AXIS_LEFTY, {"up", "w"}, {"down", "s"})
        if y and side != "left":
            self.mouse_steers = False
        return Controls(
            x, y, bool(keys & {"accept", "x"}), pointer_row if self.mouse_steers and side != "left" else None
        )
