"""annotate --data-type and --code-with-type."""

from harness import CommandTest
from typed_programs import stores, typed_program

ACCOUNT = """\
 Percent     offset       size  field
  100.00          0       0xc8  struct account\t {
   60.00          0        0x4      int\tid;
    0.00        0x4       0x48      char[]\tname;
   40.00       0x4c        0x8      struct (unnamed)\tlimits {
    0.00       0x4c        0x4          int\tlow;
   40.00       0x50        0x4          int\thigh;
                                    };
    0.00       0x58        0x8      struct account*\tnext;
    0.00       0x60        0x4      union (unnamed)\tvalue {
    0.00       0x60        0x4          float\treal;
    0.00       0x60        0x4          int\twhole;
                                    };
    0.00       0x68       0x60      struct slot[]\tslots;
                                };
# Cache lines of 64 bytes, if the object starts on one (* is hot):
#   line 0 (60.00%): id* name
#   line 1 (40.00%): name limits.low limits.high* [4-byte hole] next value [4-byte hole] slots
#   line 2 (0.00%): slots
#   line 3 (0.00%): slots
# The hot members (id, limits.high) take 8 bytes on 2 lines. Put together, they would fit in 1. Keep
# apart any that different threads write.
"""


class DataTypes(CommandTest):
    def setUp(self):
        self.program = typed_program()
        self.save(stores(self.program, through_chain=9, through_typedef=6, through_index=5))

    def types(self, *options):
        return self.json("annotate", *options)["events"][0]["types"]

    def test_members_lines_holes_and_advice(self):
        text = self.output("annotate", "--data-type")
        title = f"Annotate type: 'struct account' in {self.program.path} (15 samples):\n"
        self.assertIn(title + "=" * 76 + "\n" + ACCOUNT, text)

    def test_members_that_share_a_line_get_no_advice(self):
        self.save(stores(self.program, through_result=9, through_typedef=6, through_chain=4))
        (account,) = self.types("--data-type")
        self.assertEqual((account["hot_lines"], account["packed_lines"]), (1, 1))
        self.assertNotIn("Put together", self.output("annotate", "--data-type"))

    def test_choosing_types(self):
        account, slot = "struct account", "struct slot"
        for options, names in {
            "--data-type": [account, slot],
            "--data-type=slot": [slot],
            "--data-type=account_t": [account],
            "--data-type through_index": [slot],
            "--data-type --percent-limit 30": [account],
        }.items():
            with self.subTest(options):
                self.assertEqual([one["name"] for one in self.types(*options.split())], names)

    def test_numbers(self):
        self.assertRegex(self.output("annotate", "--data-type", "-n"), r"\n +9 +0 +0x4 +int\tid;")
        account, _ = self.types("--data-type", "--percent-type", "global-hits")
        self.assertEqual([field["percent"] for field in account["fields"][:2]], [75, 45])

    def test_refusals(self):
        self.assert_fails(["annotate", "--data-type=bank"], "no samples touched the type 'bank'")
        self.assert_fails(["annotate", "--data-type", "main"], "no samples fell in 'main'")
        self.assert_fails(["annotate", "--data-type", "--source-view"], "--data-type", status=2)

    def test_code_with_type(self):
        text = self.output("annotate", "--stdio", "--code-with-type", "through_chain")
        self.assertEqual(
            [line.partition("# data-type: ")[2] for line in text.splitlines() if "(%r" in line],
            ["struct bank +0x8 (first)"]
            + ["struct account +0x58 (next)"] * 2
            + ["struct account +0 (id)"],
        )
        self.assertNotIn("data-type", self.output("annotate", "--stdio", "through_chain"))
