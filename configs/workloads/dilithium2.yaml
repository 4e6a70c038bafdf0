title: Dilithium2
kind: sign
source: pqclean-round3
folder: crypto_sign/dilithium2
rare_cost: 10 %
facts:
  family: lattice
  problem: module LWE and SIS
  level: 2
  standing: selected
  year: 2022
  note: The version of round 3. ML-DSA (FIPS 204) is derived from it, and gives other outputs.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11 and PQShield's survey of round 3
