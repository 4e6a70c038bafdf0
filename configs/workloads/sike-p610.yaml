title: SIKEp610
kind: kem
source: liboqs
adapter: liboqs-kem
parameters: {algorithm: SIKE-p610}
needs: linux
includes: include
libraries: oqs
# From liboqs' tests/KATs/.
known_answer: 531e0c552de4eb1b6ec2532d33d631157f96315725701c81bf21b819321126b6
rare_cost: 5 %
facts:
  family: isogeny
  problem: supersingular isogenies
  level: 3
  standing: broken
  year: 2022
  note: Castryck and Decru recover its keys on one ordinary core.
  notions:
    problem_since: 2014
    np_hard: no
    qrom_proof: no
    source: Barton et al. 2022, Table 11
