"""What the tests do with a browser, whichever it is."""

import base64

WIDE, NARROW, HEIGHT = 1280, 390, 900


class Browser:
    """One tab. `complaints` collects script errors, dialogs and requests for anything but files.

    A driver adds open, run, press, type, set_viewport, capture and close.
    """

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(n => n.textContent)")

    def focus(self, selector):
        self.run(f"document.querySelector({selector!r}).focus()")

    def resize(self, width):
        """Returns once the page has heard of it, which is before the next frame."""
        self.set_viewport(width)
        self.run("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def screenshot(self, path, whole=True):
        path.write_bytes(base64.b64decode(self.capture(whole)))
