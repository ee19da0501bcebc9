openapi: 3.0.0
info: {title: Kit, version: '1'}
paths:
  /pools:
    get:
      operationId: listPools
      parameters: [{name: limit, in: query, schema: {type: integer, default: 10}}]
      responses:
        200:
          description: All *open* pools.
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Pool'}}}}
components:
  schemas:
    Pool: {required: [size], properties: {size: {type: integer, description: Its places.}}}
