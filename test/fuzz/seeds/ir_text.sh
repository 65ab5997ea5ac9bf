#!/usr/bin/env bash
cp "$ROOT"/Inputs/odd_layout.ll "$ROOT"/Inputs/bitcode/*.ll .
