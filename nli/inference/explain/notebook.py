"""Explanations that draw themselves in Jupyter."""

from html import escape

from nli.inference.explain.explanation import Explanation, Selection

MOST_DRAWN = 10
HEIGHT = 820  # pixels


class Explanations(list[Explanation]):
    def _repr_html_(self) -> str:
        """A frame keeps the page's styles and script apart from the notebook's."""
        from nli.inference.explain.page import render_page  # which only a notebook needs

        title = f"The first {MOST_DRAWN} of {len(self):,} pairs" * (len(self) > MOST_DRAWN)
        page = escape(render_page(Selection(title, self[:MOST_DRAWN])))
        style = f"width: 100%; height: {HEIGHT}px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
