"""The yardstick for the app: bare Textual, which draws one plotext plot on each key."""

import math

from textual.app import App
from textual.widgets import Static


class Bare(App):
    presses = 0

    def compose(self):
        yield Static("ready")

    def on_key(self):
        import plotext
        from rich.text import Text

        self.presses += 1
        figure, x = plotext.figure, [k / 10 for k in range(100)]
        figure.clear()
        figure.plot_size(78, 20)
        figure.draw(figure.signal(x, [math.sin(v + self.presses) for v in x], marker="braille").lines())
        self.query_one(Static).update(Text.from_ansi(figure.build().string() + "\ndrawn"))


if __name__ == "__main__":
    Bare().run()
