apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pmdapapi
resources:
  - namespace.yaml
  - daemonset.yaml
# Its name has a hash of the file, so a change of the config restarts the pods.
configMapGenerator:
  - name: pmdapapi
    files: [papi.conf]
images:
  - name: pmdapapi
    # Where your nodes find the image.
    newName: localhost/pmdapapi
    newTag: latest
