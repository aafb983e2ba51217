# Tags a database with its name, and reads its attributes back through `latebind resolve`.

terraform {
  required_providers {
    aws      = { source = "hashicorp/aws", version = ">= 5.0" }
    external = { source = "hashicorp/external", version = ">= 2.3" }
  }
}

resource "aws_db_instance" "orders" {
  identifier                  = "orders"
  engine                      = "postgres"
  instance_class              = "db.t4g.micro"
  allocated_storage           = 20
  storage_encrypted           = true
  username                    = "app"
  manage_master_user_password = true
  skip_final_snapshot         = true

  tags = {
    "latebind:dns" = "orders.example.com ttl=30"
  }
}

# This works for a resource that anyone made. Elsewhere, write "rds-instance/orders" or
# "where:app=orders" as the reference.
data "external" "orders" {
  program = ["npx", "latebind", "resolve", "--external"]
  query = {
    reference = aws_db_instance.orders.arn
    wait      = "300" # seconds
  }
}

output "endpoint" {
  description = "What orders.example.com points at."
  value       = data.external.orders.result.endpoint
}

output "port" {
  value = data.external.orders.result.port
}
