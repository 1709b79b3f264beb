"""What the tests of --fit share."""

from tool import ToolTest


def shape_bytes(shape):
    """Of a full chain in RGBA8, or in blocks of a byte a texel."""
    side, size = (1, 4) if shape["format"] == "rgba8" else (4, 16)
    levels = max(shape["width"], shape["height"]).bit_length()
    return sum(-(-max(shape["width"] >> level, 1) // side)
               * -(-max(shape["height"] >> level, 1) // side) * size for level in range(levels))


class FitTest(ToolTest):
    def fit(self, *words, **options):
        return self.berth_json("check", "--fit", *words, **options)[-1]["fit"]

    def assert_nothing_could_be_undone(self, fit, budget):
        """Neither a whole change, nor a texture's format, nor its last halving."""
        self.assertEqual(fit["before_bytes"] - sum(each["saves_bytes"] for each in fit["changes"]),
                         fit["total_bytes"])
        left = budget - fit["total_bytes"]
        self.assertGreaterEqual(left, 0)
        for change in fit["changes"]:
            self.assertGreater(change["saves_bytes"], left, change)
            before, after = change.get("before"), change.get("after")
            if change["kind"] != "resize" or shape_bytes(before) != change["before_bytes"]:
                continue
            self.assertEqual(shape_bytes(after), change["after_bytes"])
            level = max(before[key].bit_length() - after[key].bit_length()
                        for key in ("width", "height"))
            larger = {key: max(before[key] >> level - 1, 1) for key in ("width", "height")}
            for undone in ({**after, **larger}, {**after, "format": before["format"]}):
                if undone != after:
                    self.assertGreater(shape_bytes(undone) - change["after_bytes"], left, change)
