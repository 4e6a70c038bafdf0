title: SPHINCS+-SHA256-192s-simple (round 2)
kind: sign
source: pqclean-round2
folder: crypto_sign/sphincs-sha256-192s-simple
rare_cost: {keygen: 5 %, sign: 5 %, verify: 25 %}
facts:
  family: hash
  problem: SHA-256
  level: 3
  standing: selected
  year: 2022
  note: This version is of round 2, and was replaced before the scheme was chosen.
  notions:
    problem_since: 2001
    np_hard: not applicable
    rom_proof: not applicable
    source: Barton et al. 2022, Table 11
