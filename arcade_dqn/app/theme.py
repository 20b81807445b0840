"""Colours, and the size of the canvas that every screen is laid out on."""

Colour = tuple[int, int, int]

WIDTH, HEIGHT = 640, 360
MARGIN = 12
LINE = 12  # from one line of text to the next

NIGHT = (14, 17, 36)
PANEL = (24, 29, 56)
RAISED = (38, 45, 84)
EDGE = (58, 67, 116)
DIM = (162, 170, 214)
TEXT = (238, 240, 255)
GOLD = (255, 200, 87)
CYAN = (94, 224, 230)
GREEN = (111, 214, 122)
ORANGE = (240, 149, 90)
RED = (255, 110, 120)

SIDE_COLOURS = {"left": ORANGE, "right": GREEN}
