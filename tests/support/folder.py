"""A test with files of its own."""

import pathlib
import tempfile
import unittest


class FolderTest(unittest.TestCase):
    """Each test has an empty `folder`."""

    prefix = "berth-test-"

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix=self.prefix)
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, content):
        """Writes text or bytes under the folder, and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
