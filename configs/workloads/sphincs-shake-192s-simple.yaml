title: SPHINCS+-SHAKE-192s
kind: sign
source: pqclean
folder: crypto_sign/sphincs-shake-192s-simple
rare_cost: {keygen: 5 %, sign: 5 %, verify: 25 %}
facts:
  family: hash
  problem: SHAKE256
  level: 3
  standing: selected
  year: 2022
  note: SLH-DSA (FIPS 205, 2024) is derived from it. This code is the submission, not the standard.
  notions:
    problem_since: 2012
    np_hard: not applicable
    rom_proof: not applicable
    source: Barton et al. 2022, Table 11
