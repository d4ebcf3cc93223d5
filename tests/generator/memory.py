"""The data_src word of a memory sample."""

_FLAGS = {
    "op": (0, "na load store prefetch execute"),
    "level": (
        5,
        "na hit miss l1 lfb l2 l3 local_ram remote_ram remote_ram2 remote_cache remote_cache2 io "
        "uncached",
    ),
    "snoop": (19, "na none hit miss hitm"),
    "lock": (24, "na locked"),
    "tlb": (26, "na hit miss l1 l2 walker os"),
    "snoopx": (38, "forward peer"),
    "blocked": (40, "na data address"),
}


def data_src(op="load", level="l1 hit", snoop="none", *, number=0, remote=False, hops=0, **others):
    """
    Each field is space-separated names from the table above; `number` is the level number.
    A local HITM is data_src("load", "l3 hit", "hitm"), a remote one
    data_src("load", "remote_cache hit", "hitm"), and a store data_src("store", "l1 miss").
    """
    word = number << 33 | remote << 37 | hops << 43
    for field, names in dict(op=op, level=level, snoop=snoop, **others).items():
        shift, known = _FLAGS[field]
        word |= sum(1 << known.split().index(name) for name in names.split()) << shift
    return word
