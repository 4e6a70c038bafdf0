title: FrodoKEM-976-AES
kind: kem
source: pqclean-round3
folder: crypto_kem/frodokem976aes
rare_cost: 5 %
facts:
  family: lattice
  problem: LWE
  level: 3
  standing: standardised
  year: 2026
  note: By ISO (ISO/IEC 18033-2, amendment 2), and not by NIST. This code is the earlier version, of
    round 3.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    source: Barton et al. 2022, Table 11
