# A stand-in for StarRocks' chart, which reads the same values.
{apiVersion: v2, name: kube-starrocks, version: 1.0.0}
