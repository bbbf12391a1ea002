"""The sounds that the recogniser knows: CMUdict's, without stress."""

# Column 0 of the recogniser's output means no new sound, and these follow it.
PHONES = tuple(
    "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W"  # noqa: SIM905
    " Y Z ZH".split()
)
