apiVersion: v2
name: runnel
description: An event-sourced autoscaler for self-hosted GitHub Actions runners
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [github-actions, autoscaling, kafka]
