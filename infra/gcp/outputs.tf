output "gcp" {
  description = "The gcp: block of latebind's config."
  value = merge(
    {
      projects         = sort(local.projects)
      identityProvider = google_iam_workload_identity_pool_provider.aws.name
      serviceAccount   = google_service_account.functions.email
    },
    [for account in google_service_account.push : { pushAccount = account.email }]...
  )
}
