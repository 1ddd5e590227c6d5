"""An update rule: lines such as `v = mu v + g`, each with a formula on its right."""
