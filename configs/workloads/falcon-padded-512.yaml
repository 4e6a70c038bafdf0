title: Falcon-padded-512
kind: sign
source: pqclean
folder: crypto_sign/falcon-padded-512
rare_cost: {sign: 10 %, verify: 10 %}
facts:
  family: lattice
  problem: SIS over NTRU lattices
  level: 1
  standing: selected
  year: 2022
  note: To become FN-DSA (FIPS 206).
  notions:
    problem_since: 1996
    source: Barton et al. 2022, Table 11, for NTRU
