title: SPHINCS+-SHA2-256s
kind: sign
source: pqclean
folder: crypto_sign/sphincs-sha2-256s-simple
rare_cost: {keygen: 5 %, sign: 5 %, verify: 25 %}
facts:
  family: hash
  problem: SHA-2
  level: 5
  standing: selected
  year: 2022
  note: SLH-DSA (FIPS 205, 2024) is derived from it. This code is the submission, not the standard.
  notions:
    problem_since: 2001
    np_hard: not applicable
    rom_proof: not applicable
    source: Barton et al. 2022, Table 11
