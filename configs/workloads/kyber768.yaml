title: Kyber768
kind: kem
source: pqclean-round3
folder: crypto_kem/kyber768
rare_cost: 5 %
facts:
  family: lattice
  problem: module LWE
  level: 3
  standing: selected
  year: 2022
  note: The version of round 3. ML-KEM (FIPS 203) is derived from it, and gives other outputs.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11 and Fraunhofer AISEC's pqdb
