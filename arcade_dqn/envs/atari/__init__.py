"""Any game of the Atari emulator's."""
