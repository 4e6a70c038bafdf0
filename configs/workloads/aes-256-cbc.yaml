title: AES-256-CBC, for benchmarking only
kind: custom
code: aes-cbc
operations: [encrypt, decrypt]
payload: 60 B
per_bit: [encrypt, decrypt]
# Of the vectors in SP 800-38A, F.2.5 and F.2.6.
known_answer: 9aca65e82d7d1e7e254b48ad96d882954dacf170248e1f60380fc349c05b3405
rare_cost: 1 %
