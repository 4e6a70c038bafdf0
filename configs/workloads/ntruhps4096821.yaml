title: NTRU-HPS-4096-821
kind: kem
source: pqclean-round3
folder: crypto_kem/ntruhps4096821
rare_cost: 5 %
facts:
  family: lattice
  problem: NTRU
  level: 5
  standing: not selected
  year: 2022
  note: A finalist of round 3.
  notions:
    problem_since: 1996
    reduction: no
    source: Barton et al. 2022, Table 11
