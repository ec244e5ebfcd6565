pins:
  c-etcd-1.example.test:
    at: "2026-03-02T04:05:06Z"
    targets:
    - 192.0.2.21
    - 2001:db8::21
version: 1
